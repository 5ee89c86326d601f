import "./dialog.js";
import "./fields.js";
import "./forms.js";
import "./preview.js";
