"""ROS 1 bags, ROS 2 bags and MCAP files, without ROS. Start at `bag.py`."""
