"""What happens later. Each timer looks afresh when it wakes, and is safe to run twice."""
