function put_first(anew)
% put_first(anew)  Put the wrappers first on the path, for the SLEP functions that it holds now.
%
% The functions are looked up if the path has changed, or if anew is true.

lift();
session = current();
if ~on_path(session, session.home)
    quietly(session.commands.addpath, session.home, '-end');
    session.added_home = true;
end
if anew || ~strcmp(session.commands.path(), session.path)
    session.path = session.commands.path();
    session.targets(:) = {[]};
    % A missing function gets no wrapper, since scripts ask exist() before they add SLEP.
    for k = 1:numel(session.functions)
        name = session.functions(k).name;
        found = has_file(name);
        if found && ~session.wrapped(k)
            write_wrapper(session.folder, name, k);
        elseif ~found && session.wrapped(k)
            delete(fullfile(session.folder, [name, '.m']));
        end
        session.wrapped(k) = found;
    end
end
quietly(session.commands.addpath, session.folder);
session.lifted = false;
current(session);
end

function yes = has_file(name)
% Asked for the bare name, MATLAB would find SLEP's folder of that name first.
yes = exist([name, '.m'], 'file') || exist([name, '.', mexext], 'file');
end

function yes = on_path(session, folder)
yes = ~isempty(strfind([pathsep, session.commands.path(), pathsep], [pathsep, folder, pathsep]));
end
