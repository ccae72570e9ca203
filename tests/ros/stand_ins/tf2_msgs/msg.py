"""tf2_msgs has no wheel. This carries one real transform a message over the real graph."""

from geometry_msgs.msg import TransformStamped as TFMessage

TFMessage.transforms = property(lambda message: [message])
