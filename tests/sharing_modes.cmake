# A GPU's shared buffers in each mode. A mode that the system lacks skips, as an absent device does.
foreach(mode fetch fetch-user track copy)
  foreach(program launch_events launch_sequences launch_sharing)
    ingot_add_test(${program}.cuda.${mode} ${program} INGOT_DEVICE=cuda INGOT_SHARING=${mode})
  endforeach()
endforeach()
