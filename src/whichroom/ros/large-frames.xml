<!-- For a camera driver that publishes raw frames with best effort under Fast DDS. Its default
     shared memory is smaller than one frame, so nearly all are overwritten before they are read. -->
<profiles xmlns="http://www.eprosima.com">
  <transport_descriptors>
    <transport_descriptor>
      <transport_id>large_frames</transport_id>
      <type>SHM</type>
      <segment_size>20000000</segment_size>
    </transport_descriptor>
  </transport_descriptors>
  <participant profile_name="large_frames" is_default_profile="true">
    <rtps>
      <userTransports>
        <transport_id>large_frames</transport_id>
      </userTransports>
    </rtps>
  </participant>
</profiles>
