function end_recording(session, complete)
% end_recording(session, complete)  End the recording. It is complete if slep_record('off') ends it.

restore = onCleanup(@() remove_wrappers(session));
join_journal(session.file, complete);
at_limit = {session.functions(session.stored >= session.limit).name};
if ~isempty(at_limit)
    fprintf('The limit of %d calls was reached by %s.\n', session.limit, strjoin(at_limit, ', '));
end
for reason = session.lost
    warning('slep:record:lost', '%s', reason{1});
end
warn_of_bypass(session);
end

function remove_wrappers(session)
lift();
remove_folder(session.folder);
current([]);
if in_octave()
    atexit('slep_record_exit', false);
end
if session.added_home
    quietly(@rmpath, session.home);
end
end
