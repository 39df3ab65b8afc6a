# Not systemd's own folders from pkg-config: it reads these beneath /usr/local too.
unit_folder = 'lib/systemd/system'
sysusers_folder = 'lib/sysusers.d'

# Meson moves sysconfdir to /etc for the prefix /usr. The default prefix is the system's too, and
# any other keeps the config beneath itself.
sysconfdir = get_option('sysconfdir')
if get_option('prefix') == '/usr/local' and sysconfdir == 'etc'
  sysconfdir = '/etc'
endif
config_folder = get_option('prefix') / sysconfdir / 'ringside'
system_config = config_folder / 'ringside.ini'

foreach unit : ['ringside.service', 'ringside-console.service']
  configure_file(
    input: unit + '.in',
    output: unit,
    configuration: {'bindir': get_option('prefix') / get_option('bindir'), 'config': system_config},
    install_dir: unit_folder,
  )
endforeach
install_data('ringside.socket', install_dir: unit_folder)
install_data('ringside.sysusers', rename: 'ringside.conf', install_dir: sysusers_folder)

meson.add_install_script(
  'finish-install',
  files('../config/ringside.ini'),
  system_config,
  get_option('prefix') / sysusers_folder / 'ringside.conf',
)
