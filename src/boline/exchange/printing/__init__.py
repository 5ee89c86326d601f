"""Pages for paper. Each is one HTML file with its type inside it, and the browser makes the PDF."""
