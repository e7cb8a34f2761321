"""What comes from outside and goes there: sound files, devices, bags, tables, YAML and safe writing."""
