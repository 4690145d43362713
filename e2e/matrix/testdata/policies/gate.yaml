max_days: 36500
