<launch>
  <arg name="image" default="/camera/image_raw" description="The camera's topic, raw or compressed"/>
  <arg name="odom" default="/odom"/>
  <arg name="fix" default="/fix"/>
  <arg name="environment" default=""/>
  <arg name="model" default=""/>
  <arg name="sites" default=""/>
  <executable name="whichroom" output="screen" cmd="whichroom ros --environment='$(var environment)' --model='$(var model)' --sites='$(var sites)' --ros-args -r image:=$(var image) -r odom:=$(var odom) -r fix:=$(var fix)"/>
</launch>
