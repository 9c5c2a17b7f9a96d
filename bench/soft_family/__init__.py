"""One material family, learned from soft bodies that are thrown together onto a floor."""
