"""Label, vocabulary and calibration files: from what people save to what runtimes parse."""
