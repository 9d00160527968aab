"""What one cell says: its dates, times, codes and formatting."""
