"""One module for each node: messages in, one call to the core, messages out."""
