"""One flat script a page. Folders that start with _ hold their parts."""
