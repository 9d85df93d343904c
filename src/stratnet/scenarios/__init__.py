"""What an observed network would turn into if something changed."""
