subdir('gl')
