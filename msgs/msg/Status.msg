# What the monitor makes of the latest reading.

# The stamp is from the node's clock; the frame is that of the model's velocities.
std_msgs/Header header

# starting, normal, inhibited, ahead, caution, recovering, fault, alarm or severe
string state
# Why the robot is not trusted, in words. Empty while all is well.
string cause

# The flags as on ~/fallback and ~/stop. In shadow mode, as they would be.
bool fallback
bool stop
bool shadow
# Alarms since the node started, or would-be alarms in shadow mode.
uint32 alarms

# A Mahalanobis distance, and the value above which a reading exceeds.
float64 score
float64 threshold
# Accumulated over readings; the monitor cautions above 0.5, and alarms above 1.
float64 evidence

# The command lies outside those that the model was fitted on.
bool unfamiliar
# The response has crept away from the model's. A warning, which does not latch.
bool drifting

# Each array below has one entry per feature, or none if the method lacks it.
string[] features
# Each feature's share of the score.
float64[] shares
# Reading minus prediction, in the feature's unit.
float64[] residuals
# Standard deviation of the residual from sensor noise, and from what the model does not know.
float64[] noise
float64[] ignorance
# Relative change of gain: -0.05 is 5% weaker than when fitted.
float64[] drift
