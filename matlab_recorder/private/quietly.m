function quietly(action, varargin)
% quietly(action, ...)  Run a step of the recorder, whose warnings are no concern of the script.

[message, identifier] = lastwarn();
states = warning();
restore = onCleanup(@() restore_warnings(states, message, identifier));
warning('off', 'all');
action(varargin{:});
end

function restore_warnings(states, message, identifier)
warning(states);
lastwarn(message, identifier);
end
