"""What the widgets do in the background. Nothing here touches a widget."""
