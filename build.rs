//! Tells the source which PHP it is built for, and the linker what PHP needs of an extension.

use std::{env, error::Error};

use ext_php_rs_build::{ApiVersion, PHPInfo, emit_check_cfg, emit_php_cfg_flags, find_php};

fn main() -> Result<(), Box<dyn Error>> {
    let php = PHPInfo::get(&find_php()?)?;
    let version = ApiVersion::try_from(php.zend_version()?)?;
    if version < ApiVersion::Php81 {
        return Err(format!("the extension needs PHP 8.1 or later, found {}", php.version()?).into());
    }
    println!("cargo::rerun-if-env-changed=PHP");
    emit_check_cfg();
    emit_php_cfg_flags(version);
    if php.thread_safety()? {
        println!("cargo::rustc-cfg=php_zts");
    }
    if php.debug()? {
        println!("cargo::rustc-cfg=php_debug");
    }

    if env::var("CARGO_CFG_TARGET_VENDOR")? == "apple" {
        // PHP's symbols are there only once PHP has loaded the library.
        println!("cargo::rustc-link-arg-cdylib=-Wl,-undefined,dynamic_lookup");
    } else {
        // PHP unloads extensions at exit, while a thread of ours may still be running their code.
        println!("cargo::rustc-link-arg-cdylib=-Wl,-z,nodelete");
    }
    Ok(())
}
