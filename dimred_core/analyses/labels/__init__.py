"""Which of the user's labels look wrong?"""
