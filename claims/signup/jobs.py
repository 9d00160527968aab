from claims.signup.timers import remind_to_sign_up, tell_of_turn

JOBS = [remind_to_sign_up, tell_of_turn]
