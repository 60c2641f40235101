install(FILES dangling-accessor.yaml DESTINATION share/sluice)
