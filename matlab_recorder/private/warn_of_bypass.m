function warn_of_bypass(session)
% warn_of_bypass(session)  Warn of the names that lead to another file than their wrapper.

% The temporary folder may be reached by a link, so only its last name is compared.
[~, wrappers] = fileparts(session.folder);
bypassed = {};
for name = [{session.functions.name}, {'addpath'}]
    file = which(name{1});
    if ~isempty(file) && isempty(strfind(file, wrappers))
        bypassed{end + 1} = sprintf('%s (%s)', name{1}, file); %#ok<AGROW>
    end
end
if numel(bypassed) > 3
    bypassed = [bypassed(1:3), {sprintf('and %d more', numel(bypassed) - 3)}];
end
if ~isempty(bypassed)
    warning('slep:record:bypassed', ['These calls do not reach the recorder: %s.\n', ...
        'A file in the current folder always comes first, so work in another folder. ', ...
        'Otherwise, call slep_record(''resume'') after SLEP is added to the path.'], ...
        strjoin(bypassed, ', '));
end
end
