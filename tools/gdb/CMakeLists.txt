install(FILES sluice_printers.py DESTINATION share/sluice)
