"""The long works: how one starts, how long it takes, how it goes on and what it comes to."""
