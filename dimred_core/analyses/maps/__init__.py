"""What do the rows look like, and how faithful is the picture?"""
