#!/bin/sh
# The blue boxer bows from a planted heel, has his picture taken, and goes back to sparring.
# Usage: bow.sh [PICTURE.png]
set -eu

ringctl pose --figure blue --reset --over 0.5 \
	left_shoulder --deg 0,0,-80 right_shoulder --deg 0,0,80
sleep 0.5

# Bending the hip cannot lift the anchored leg, so it tips the body forward instead.
ringctl pose --figure blue --over 0.5 left_hip --deg -45,0,0 right_hip --deg -45,0,0
sleep 1
ringctl capture "${1:-bow.png}"

ringctl stop blue
