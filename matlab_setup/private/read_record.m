function record = read_record(host)
% record = read_record(host)  What slep_setup has made and changed for this host.
%
%     environment, python   the folder of the environment that works, and the Python under it
%     environments          every such folder that is not yet removed
%     downloads             the folders that uv has put a Python into
%     setting               pyenv before slep_setup replaced it
%     startup               the file with our line, or ''; made_startup if we made that file
%     saved_path            whether savepath was used instead

record = struct('environment', '', 'python', '', 'environments', {{}}, 'downloads', {{}}, ...
    'setting', [], 'startup', '', 'made_startup', false, 'saved_path', false);
if isfile(host.record)
    try
        stored = load(host.record);
        record = stored.record;
    catch
        give_up('%s is damaged. Delete its folder, and run slep_setup again.', host.record);
    end
end
end
