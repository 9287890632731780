"""What kind of table is this?"""
