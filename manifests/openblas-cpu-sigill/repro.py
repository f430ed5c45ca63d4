import numpy

a = numpy.ones((200, 200))
print("corner", (a @ a)[0, 0])
