function too_few(name, required)
% too_few(name, required)  Raise the error for a call with too few arguments.

error('slep:TypeError', '%s has too few arguments; it needs %s', name, required);
end
