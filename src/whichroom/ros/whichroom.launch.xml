<launch>
  <arg name="image" default="camera/image_raw" description="The camera's topic, raw or compressed"/>
  <arg name="odom" default="odom"/>
  <arg name="fix" default="fix"/>
  <arg name="namespace" default="" description="Of the node, and of the topics that do not start with a slash"/>
  <arg name="use_sim_time" default="false"/>
  <arg name="environment" default=""/>
  <arg name="encoder" default=""/>
  <arg name="model" default=""/>
  <arg name="bundle" default=""/>
  <arg name="sites" default=""/>
  <!-- No quotes: launch splits the text between substitutions, and never splits a substituted value. -->
  <executable name="whichroom" output="screen" cmd="whichroom ros --namespace=$(var namespace) --environment=$(var environment) --encoder=$(var encoder) --model=$(var model) --bundle=$(var bundle) --sites=$(var sites) --ros-args -p use_sim_time:=$(var use_sim_time) -r image:=$(var image) -r odom:=$(var odom) -r fix:=$(var fix)"/>
</launch>
