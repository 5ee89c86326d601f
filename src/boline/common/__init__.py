"""The rules that all systems share: finding things by name, time, harm, reading and long works."""
