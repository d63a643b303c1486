"""What is known of each entity over time: facts, relations and dates."""
