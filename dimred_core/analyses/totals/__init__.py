"""An amount, such as revenue, totalled by group."""
