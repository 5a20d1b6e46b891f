question: Does it hold when each passage's first position is counted?
vary: {first_position: true}
expect: holds
