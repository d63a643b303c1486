"""Where things are filed: categories, tags, terms, projects and pages."""
