question: What changes when each passage's first position is counted?
vary: {first_position: true}
expect: reports
