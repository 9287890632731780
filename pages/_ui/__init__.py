"""What pages share: the shell, state, controls, background jobs and display."""
