"""Files for other programs. All but the whole campaign are built from views, so each holds what its viewer knows."""
