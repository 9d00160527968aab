"""This channel sends web push notifications to the browsers that have subscribed."""
