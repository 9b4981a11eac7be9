function yes = on_path(session, folder)
yes = ~isempty(strfind([pathsep, session.commands.path(), pathsep], [pathsep, folder, pathsep]));
end
