package kernel

func fastest() (wide, narrow *kernel) { return portableWide, portableNarrow }
