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
  <arg name="map" default="" description="A .geojson file to load if it exists, add to, and save"/>
  <arg name="grid" default="map" description="The occupancy grid's topic"/>
  <arg name="tf" default="/tf"/>
  <arg name="tf_static" default="/tf_static"/>
  <!-- A large map takes longer to save than the 5 seconds that launch would wait. -->
  <let name="sigterm_timeout" value="60"/>
  <!-- No quotes: launch splits the text between substitutions, and never splits a substituted value. -->
  <executable name="whichroom" output="screen" cmd="whichroom ros --namespace=$(var namespace) --environment=$(var environment) --encoder=$(var encoder) --model=$(var model) --bundle=$(var bundle) --sites=$(var sites) --map=$(var map) --ros-args -p use_sim_time:=$(var use_sim_time) -r image:=$(var image) -r odom:=$(var odom) -r fix:=$(var fix) -r map:=$(var grid) -r /tf:=$(var tf) -r /tf_static:=$(var tf_static)"/>
</launch>
