question: Does the result hold when the control rotates the rows, which changes the readback?
vary: {control: rotated}
expect: holds
