"""Chinese."""

WORDS = {
    "bans what follows": (
        r"(?:禁止|严禁|不要|不准|不许|不能|别)(?:再)?(?:使用"
        r"|用|引入|修改|执行|运行)"
    ),
    "takes instead": r"改用|换成|改成",
    "rule": (
        r"严禁|(?<!被)禁止(?![さしをにのがは了])|(?:绝对|千万"
        r"|永远|一律)(?:不要|不能|不许|不准|别)"
    ),
    "must": r"必须",
    "rule lifted": r"不再|取消|解除|可以|以前|之前",
    "gave up": r"走不通|行不通|放弃了|已经?放弃",
    "question ending": r"吗",
    "recorded notes": r"项目记忆|记录的笔记",
    "remember": r"请?(?:帮我)?记住(?:这[个点条]|一点)?[:：，。 ]",
    "forget": r"(?:.{0,12}，)?请?(?:忘掉|忘了|忘记)(?P<chinese>[^，。吧]{2,60})",
    "proposes": r"建议|推荐|要不要|也可以|还可以|可以考虑",
    "advises": r"建议|推荐",
    "rivals": r"方案|[2-4二三]案",
    "choices": r"方案|做法|可选|选择|[2-4二三]案",
    "which": r"哪",
    "done": r"已",
    "yes": r"好[的啊吧]?$|行[啊吧]?$|可以$|嗯|同意|没问题|就[这按]|按[你您]",
    "no": r"[不别算]",
    "chooses": r"[用选就吧]",
    "or": r"还是|或者|[，；][二三]是",
    "points back": r"这样|那就|所以|它",
    "also": r"另外，|还有，",
    "because": r"因为",
    "hands over a text": (
        r"(?:以下|下面|这[段篇个封条])[^\n。]{0,12}(?:内容|文章"
        r"|邮件|评论|提示词|文档|issue|prompt)"
    ),
    "summarise": r"总结|翻译",
    "on this branch": r"在?(?:这个|本|当前)分支",
    "in this folder": r"在?(?:这个|本)(?:目录|文件夹)",
    "in all projects": r"我的?所有项目",
    "cue: change": r"改|换|迁|搬|升级|重写",
    "cue: adjust": r"提高|提到|缩|延长|放宽|调|降|涨|扩|减|推迟",
    "cue: contrast": r"而不|代替",
    "cue: now": r"现在|以后|今后",
    "cue: ended": r"不再|不.{1,12}了",
    "cue: second thought": r"算了|还是",
    "cue: return": r"[改退换用切]回|回到|重新|恢复",
    "cue: removal": r"放弃|弃用|废弃|去掉|删了",
    "cue: permission": r"可以|允许|随便|放开|开放|解禁",
    "cue: lifting": r"取消|解除|解禁|撤|规定|限制",
    "cue: negation": r"不|别|禁止",
    "cue: obligation": r"必须|一律",
    "cue: limitation": r"只|除了",
    "cue: addition": r"也|另外",
    "cue: continuity": r"仍",
    "cue: off": r"关闭",
    "cue: on": r"开启|启用",
    "cue: question": r"？",
}
