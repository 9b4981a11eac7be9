function lift()
% lift()  Take the wrappers off the path, until put_first.

session = current();
session.lifted = true;
current(session);
quietly(session.commands.rmpath, session.folder);
end
