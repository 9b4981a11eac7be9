function record = keep_path(host, record, statement)
% record = keep_path(host, record, statement)  Have later sessions run that addpath statement.
%
% A line in the user's start-up file is the first choice. savepath often needs an administrator,
% and also keeps whatever else this session has put on the path.

file = startup_file(host, record);
is_new = ~isfile(file);
if ~isempty(file) && write_startup(host, file, statement)
    record.startup = file;
    record.made_startup = record.made_startup || is_new;
    fprintf('Later sessions get the path from the last line of %s.\n', file);
    if record.saved_path
        savepath();  % it names an earlier environment
    end
elseif host.is_matlab && savepath() == 0
    record.saved_path = true;
    fprintf('Later sessions get the path from savepath.\n');
else
    warning('slep:setup', ['The path could not be saved, so it lasts for this session only. ' ...
        'Put this line in your startup.m (in Octave, .octaverc):\n%s'], statement);
end
end

function file = startup_file(host, record)
file = record.startup;
if isempty(file) && ~host.is_matlab
    file = fullfile(getenv('HOME'), '.octaverc');
elseif isempty(file) && ~isempty(userpath())
    file = fullfile(userpath(), 'startup.m');
    if ~isfile(file) && ~isempty(which('startup'))
        file = '';  % MATLAB runs only one, so ours would hide the other
    end
end
end
