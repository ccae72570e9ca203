"""ROS messages, whether they come from a bag or a live graph."""
