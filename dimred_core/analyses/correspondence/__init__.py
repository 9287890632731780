"""Which rows go with which columns, in a table of counts or categories?"""
