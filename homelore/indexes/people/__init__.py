"""Who is who: names, namesakes, the family tree, and whom each memory is about."""
