function give_up(template, varargin)
% give_up(template, ...)  Raise slep:setup, with a message that says what to do.

error('slep:setup', '%s\n', sprintf(template, varargin{:}));  % so ended, Octave adds no traceback
end
