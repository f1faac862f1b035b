@tool
@icon("../icons/area_2d.svg")
class_name BeatwellArea2D
extends Area2D
## Gives the Beatwell players inside it a room, and puts a snapshot on while the listener is inside.
##
## It needs a collision shape, and any collision layer. Where areas overlap, the one with the highest
## [member Area2D.priority] gives the room, and all give their snapshots.

# generated: area, by `make references`
# generated: end
